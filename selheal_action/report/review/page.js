// Only finds and scrolls to the boxes. They are all drawn without it.
function enliven(section) {
  const frames = [...section.querySelectorAll("iframe")];
  const address = section.querySelector("select");
  let card = null, kind = null, place = 0;

  const chosen = ([number]) => !card || number === card.dataset.number;
  const names = [...section.querySelectorAll("article")].map((each) => each.dataset.name);

  function draw() {
    const frame = frames[address.selectedIndex], stops = [];
    for (const each of frames) each.hidden = each !== frame;
    for (const element of frame.contentDocument.querySelectorAll("[data-boxes]")) {
      const boxes = element.dataset.boxes.split(" ").map((box) => box.split(":")).filter(chosen);
      element.className = boxes.map((box) => box[1]).join(" ");
      const winners = boxes.filter((box) => box[1] !== "runner-up");
      element.dataset.label = (winners.length ? winners : boxes).map(([number]) => names[number]).join(", ");
      if (kind ? boxes.some((box) => box[1] === kind) : winners.length) stops.push(element);
    }
    for (const each of section.querySelectorAll("article")) {
      each.querySelector("h3 button").setAttribute("aria-pressed", each === card);
    }
    place = stops.length && (place + stops.length) % stops.length;
    const what = card ? `${card.dataset.name}${kind ? `, ${kind}` : ""}: ` : "";
    section.querySelector("output").value = what + (stops.length ? `${place + 1} of ${stops.length}` : "nothing is boxed");
    section.querySelector(".all").disabled = !card;
    if (stops.length) reveal(frame.contentWindow, stops[place]);
  }

  // scrollIntoView would move the outer page as well.
  function reveal(view, element) {
    element.classList.add("current");
    const { top, left } = element.getBoundingClientRect();
    view.scrollBy(left < 0 || left > view.innerWidth * 0.8 ? left - 40 : 0, top - view.innerHeight / 4);
  }

  section.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (!button) return;
    const [clicked, wanted] = [button.closest("article"), button.closest("[data-kind]")?.dataset.kind];
    if (button.dataset.step) place += Number(button.dataset.step);
    else if (wanted && clicked === card && wanted === kind) place += 1;
    else [card, kind, place] = [clicked === card && !wanted ? null : clicked, wanted, 0];
    draw();
  });
  address.addEventListener("change", () => {
    place = 0;
    draw();
  });
  for (const control of section.querySelectorAll("button[hidden], .stepper")) control.hidden = false;
  draw();
}

addEventListener("load", () => document.querySelectorAll(".page:has(iframe)").forEach(enliven));
