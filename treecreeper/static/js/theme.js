// A classic script in the head, so that the page never flashes in the other theme.
document.documentElement.dataset.theme = localStorage.getItem("treecreeper:theme") ?? "system";
