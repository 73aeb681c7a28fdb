from treecreeper.annotator.treebank import projects


def test_a_changed_setting_names_people_and_batches(team):
    team.load(["owls hoot"], "owls.txt")
    team.configure(blind=False, start_layer=team.member("ann").own_layer, batch_id=team.tweets[0].batch_id)
    team.configure(start_layer="model", batch_id=None)
    assert [event.message for event in projects.recent_events(team.db, team.project, 2)] == [
        "Set start_layer to model, batch to all batches",
        "Set blind to False, start_layer to ann's trees, batch to owls.txt",
    ]
