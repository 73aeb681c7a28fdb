// A classic script in the head, so that the page never flashes in the other theme.
document.documentElement.dataset.theme = localStorage.getItem("treecreeper:theme") ?? "system";
// On a slow line, a choice can be made before the modules have arrived.
addEventListener("change", ({ target }) => target.closest("[data-live]")?.closest("form").requestSubmit());
