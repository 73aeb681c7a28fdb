from playwright.sync_api import expect


def test_the_second_click_of_a_double_click_does_nothing_on_the_next_page(page, server):
    page.goto(f"{server.address}/projects/1/people")
    invite = page.get_by_role("button", name="Make an invitation link")
    invite.dblclick()
    expect(page.locator("#new-link")).to_be_visible()
    page.wait_for_load_state()
    # As if this page had come between the two clicks, with its own button under the pointer.
    invite.hover()
    with page.expect_request(lambda request: request.method == "POST") as sent:
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        page.get_by_role("button", name="Revoke").click()
    assert sent.value.url.endswith("/revoke")
    expect(page.get_by_role("status").filter(has_text="revoked")).to_be_visible()
    expect(page.get_by_role("button", name="Revoke")).to_have_count(0)
