"""A form that was drawn before someone else's change stores only what was changed in it."""

from bs4 import BeautifulSoup

from testkit.support import case, run_jobs
from treecreeper.annotator.conventions import rewrites
from treecreeper.annotator.team import people


def drawn_form(client, path, having):
    """The fields that a browser would send for the form with this element in it."""
    form = BeautifulSoup(client.get(path).text, "html.parser").select_one(having).find_parent("form")
    fields = {}
    for each in form.select("input[name]"):
        if each.get("type") != "checkbox" or each.has_attr("checked"):
            fields.setdefault(each["name"], []).append(each.get("value", "on"))
    for each in form.select("select"):
        chosen = each.select_one("[selected]") or each.option
        fields[each["name"]] = chosen.get("value", chosen.text)
    return fields


def test_older_settings_do_not_undo_newer_ones(team, client_of):
    team.configure(blind=False)
    client, path = client_of(team.lead.user), "/projects/1/settings"
    older = drawn_form(client, path, "[name=idle_hours]")
    team.configure(blind=True, annotators=3)
    assert client.post(path, data=older | {"idle_hours": 10}).status_code == 303
    team.db.expire_all()
    policy = team.project.policy
    assert (policy.blind, policy.annotators, policy.idle_hours) == (True, 3, 10)


def test_a_new_role_does_not_let_a_deactivated_person_back_in(team, client_of):
    mia, client = team.member("mia").user_id, client_of(team.lead.user)
    older = drawn_form(client, "/projects/1/people", "[aria-label='Role of mia']")
    people.change_member(team.db, team.lead, mia, active=False)
    team.db.commit()
    assert client.post(f"/projects/1/people/{mia}", data=older | {"role": "adjudicator"}).status_code == 303
    team.db.expire_all()
    member = people.get_member(team.db, team.project, mia)
    assert (member.role, member.active) == ("adjudicator", False)


def test_a_tree_that_was_unticked_elsewhere_is_not_rewritten(team, home, client_of):
    team.load(case("22"))
    rewrite = rewrites.preview(team.db, team.lead, "pattern { X [form=herons] } commands { X.lemma = egret }")
    client, path = client_of(team.lead.user), f"/projects/1/rewrites/{rewrite.id}"
    older = drawn_form(client, path, "[name=ticked]")
    client.post(f"{path}/ticks", data={"shown": older["shown"]})
    assert client.post(path, data=older | {"action": "apply"}).status_code == 303
    run_jobs(home)
    assert "egret" not in team.export()
