"""What training starts from when the lead does not say: the version in use, or nothing."""

from sqlalchemy.orm import Session

from treecreeper.annotator.models import model_store
from treecreeper.annotator.store.tables import Project

# Part of the name that a project's own trees have on a model's card.
OWN_TREES = " (gold train)"


def base_to_keep(db: Session, project: Project) -> int | None:
    """The version in use, if it knows more than the project's own trees. Else a new start on all of them is better."""
    version = next((each for each in model_store.versions(db, project) if each.number == project.model_number), None)
    if not version or version.origin == model_store.OUTSIDE or model_store.damage(db, version):
        return None
    card = model_store.card_of(db, version)
    has_other_data = card.teacher or any(each.role != "unlabelled" and OWN_TREES not in each.name for each in card.data)
    return version.number if version.origin == "uploaded" or card.base or has_other_data else None
