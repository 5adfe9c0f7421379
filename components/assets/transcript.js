// The transcript as a conversation. Users' words are only ever set with textContent.

function element(tag, className, text) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  if (text) node.textContent = text;
  return node;
}

function button(className, text, onclick) {
  return Object.assign(element("button", className, text), { onclick });
}

// As `folded` does on the server.
function folded(text) {
  return text.normalize("NFKC").replace(/[‘’ʼ]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, " ").trim().toLowerCase();
}

const SECONDS_BEFORE_RESENDING = 4;

class Reader {
  constructor(parent) {
    this.root = element("div", "reader");
    this.timeline = element("div");
    this.tools = element("div", "tools");
    this.list = element("div", "turns");
    this.list.tabIndex = 0;
    this.menu = element("div", "menu");
    this.menu.hidden = true;
    this.away = Object.assign(element("div", "away"), { hidden: true, role: "alert" });
    this.player = new Player(
      (place) => this.follow(place),
      () => this.found.replaceChildren(this.data.say.noSound),
    );
    this.root.append(this.timeline, this.tools, this.player.audio, this.away, this.list, this.menu);
    parent.append(this.root);
    // Sent again with every action until the server confirms them, since quick clicks are merged.
    this.unconfirmed = [];
    this.timeline.onclick = ({ target: { dataset } }) => {
      if (!dataset.at) return;
      this.show(+dataset.at, +(dataset.to ?? dataset.at));
      this.player.play(+dataset.at, dataset.to && +dataset.to);
    };
    this.list.onwheel = this.list.ontouchmove = () => (this.scrolledAt = Date.now());
    this.list.onscroll = () => {
      if (this.list.scrollTop !== this.menuScroll) this.menu.hidden = true;
      if (this.list.clientHeight) this.remember("scroll", this.list.scrollTop);
    };
    this.root.onkeydown = ({ key }) => {
      if (key === "Escape") this.menu.hidden = true;
    };
    this.root.onpointerdown = ({ target }) => {
      if (!this.menu.contains(target)) this.menu.hidden = true;
    };
  }

  update(data, send) {
    const isNew = data.view !== this.data?.view;
    const hasMoved = isNew || String(data.focus) !== String(this.data.focus);
    Object.assign(this, { data, send });
    const scroll = this.recall("scroll") ?? 0;
    if (isNew) this.unconfirmed = this.recall("unsaved") ?? [];
    this.unconfirmed = this.unconfirmed.filter(({ id }) => !data.confirmed.includes(id));
    if (isNew) {
      this.list.replaceChildren();
      this.buildTools();
    }
    this.timeline.innerHTML = data.timeline; // Made on the server from label names alone.
    this.sentences = [];
    data.turns.forEach((turn, index) => this.drawTurn(turn, index));
    this.player.update(data.sound, data.times);
    this.root.classList.toggle("audible", !!data.sound);
    if (hasMoved && !isNew && data.focus && data.playsFocus) this.player.play(data.focus[0], data.focus[1]);
    this.undo.disabled = !data.canUndo;
    this.filter();
    if (hasMoved && data.focus) requestAnimationFrame(() => this.show(data.focus[0], data.focus[1]));
    else if (isNew) requestAnimationFrame(() => (this.list.scrollTop = scroll));
    this.watchSaving(isNew ? 0.2 : SECONDS_BEFORE_RESENDING);
  }

  // Only numbers and label names are kept, and only for this tab.
  remember(name, value) {
    sessionStorage.setItem(`${name} ${this.data.memory}`, JSON.stringify(value));
  }

  recall(name) {
    return JSON.parse(sessionStorage.getItem(`${name} ${this.data.memory}`));
  }

  // Streamlit drops what is sent while the server is away, so it is sent until it is confirmed.
  watchSaving(seconds) {
    const labels = this.unconfirmed.filter(({ kind }) => kind === "label");
    this.remember("unsaved", labels);
    this.root.dataset.saving = this.unconfirmed.length;
    this.away.hidden ||= !labels.length;
    clearTimeout(this.resending);
    if (!this.unconfirmed.length) return;
    this.resending = setTimeout(() => {
      if (!this.root.isConnected) return;
      this.away.textContent = this.data.say.away;
      this.away.hidden = !labels.length;
      for (const { turn, span, label } of labels) {
        const row = this.list.children[turn]?.rows.find((row) => String(row.sentence.span) === String(span));
        if (row) this.paintPending(row, label, `· ${this.data.say.unsaved}`);
      }
      this.send("actions", { list: this.unconfirmed, at: Date.now() });
      this.watchSaving(Math.min(seconds + SECONDS_BEFORE_RESENDING, 12));
    }, seconds * 1000);
  }

  // Drawn again from the server's answer, whether or not it took the change.
  paintPending(row, label, sign) {
    this.paint(row.chip, label, sign);
    if (row.parentNode) row.parentNode.signature = "";
  }

  // Only a turn that changed is drawn again, so the reader keeps their place.
  drawTurn(turn, index) {
    const signature = JSON.stringify(turn);
    let node = this.list.children[index];
    if (node?.signature !== signature) {
      const fresh = Object.assign(element("div", `turn ${turn.role}`), { signature, isUnsure: turn.isUnsure });
      if (turn.stage) fresh.append(element("div", "stage", `— ${turn.stage} —`));
      const who = element("div", "who", turn.who);
      fresh.append(who);
      fresh.rows = turn.sentences.map((sentence) => this.drawSentence(sentence, turn.role, index));
      if (!this.data.isBlind && fresh.rows.length) {
        who.append(button("pin", this.data.say.pin, () => this.act({ kind: "pin" }, fresh.rows[0])));
      }
      fresh.append(...fresh.rows);
      if (node) node.replaceWith(fresh);
      else this.list.append(fresh);
      node = fresh;
    }
    for (const row of node.rows) row.place = this.sentences.push(row) - 1;
  }

  drawSentence(sentence, role, turn) {
    const row = Object.assign(element("span", "sentence"), { sentence, role, turn });
    row.classList.toggle("cue", !!sentence.cue);
    row.chip = button("chip", "", () => this.openMenu(row));
    this.paint(row.chip, sentence.label, sentence.unsure ? "?" : sentence.by ? "✓" : "");
    row.chip.classList.toggle("unsure", !!sentence.unsure || !sentence.label);
    row.chip.hidden = row.isDone = !!sentence.isLeftOut;
    row.append(this.drawWords(row), sentence.isLeftOut ? " " : "", row.chip);
    if (sentence.badge) row.append(element("span", "badge", sentence.badge));
    for (const note of sentence.notes ?? []) row.append(element("div", "note", note));
    return row;
  }

  drawWords(row) {
    const words = element("span", "words");
    const letters = [...row.sentence.words];
    let reached = 0;
    for (const [start, end] of row.sentence.doubts ?? []) {
      const doubt = element("span", "doubt", letters.slice(start, end).join(""));
      doubt.title = this.data.say.doubtful;
      words.append(letters.slice(reached, start).join(""), doubt);
      reached = end;
    }
    words.append(letters.slice(reached).join(""));
    words.onclick = () => this.player.play(row.place);
    return words;
  }

  // The transcript keeps up with the sound, except while someone is scrolling or choosing a label.
  follow(place) {
    const row = this.sentences[place];
    if (row === this.heard) return;
    this.heard?.classList.remove("heard");
    (this.heard = row)?.classList.add("heard");
    if (!row || row.hidden || !this.menu.hidden || Date.now() - this.scrolledAt < 4000) return;
    const top = row.offsetTop - this.list.scrollTop;
    if (top < 0 || top > this.list.clientHeight * 0.7) this.list.scrollTop = row.offsetTop - 70;
  }

  paint(chip, id, sign) {
    const { say, labels } = this.data;
    const label = labels[id] ?? { name: say.choose, colour: "#888", meaning: "" };
    chip.textContent = sign === "?" ? `${label.name} · ${say.unsure}` : `${label.name} ${sign}`.trim();
    chip.title = label.meaning;
    chip.style.setProperty("--c", label.colour);
  }

  buildTools() {
    const { say, labels, isBlind } = this.data;
    this.search = Object.assign(element("input"), { type: "search", placeholder: say.search, ariaLabel: say.search });
    this.only = Object.assign(element("select"), { ariaLabel: say.all });
    this.only.append(new Option(say.all, ""), new Option(say.onlyUnsure, "?"));
    const hasDoubts = (turn) => turn.isUnsure || turn.sentences.some(({ doubts }) => doubts);
    if (this.data.turns.some(hasDoubts)) this.only.append(new Option(say.misheard, "~"));
    for (const [id, { name }] of Object.entries(labels)) this.only.append(new Option(name, id));
    this.search.oninput = this.only.onchange = () => this.filter();
    this.found = element("span");
    this.undo = button("", say.undo, () => this.act({ kind: "undo" }));
    this.offered = new Set();
    this.tools.replaceChildren(this.search, this.only, this.found, button("", say.next, () => this.next()), this.undo);
    this.only.hidden = this.undo.hidden = isBlind;
  }

  filter() {
    const words = folded(this.search.value);
    const only = this.only.value;
    let count = 0;
    for (const turn of this.list.children) {
      for (const row of turn.rows) {
        const { label, unsure, doubts, words: said } = row.sentence;
        const fits = { "": true, "?": unsure, "~": doubts || turn.isUnsure }[only] || label === only;
        row.hidden = !fits || (!!words && !folded(said).includes(words));
        count += !row.hidden;
      }
      turn.hidden = turn.rows.every((row) => row.hidden);
    }
    const coded = this.sentences.filter((row) => row.sentence.by).length;
    const progress = this.data.isBlind ? `${coded} / ${this.sentences.filter((row) => !row.sentence.isLeftOut).length} ${this.data.say.coded}` : "";
    this.found.textContent = words || only ? `${count} / ${this.sentences.length}` : progress;
  }

  // The queue: the least sure label that nobody has checked or, when blind, the next uncoded one
  // after the last that was coded.
  next() {
    const open = this.sentences.filter((row) => !row.sentence.by && !row.isDone);
    if (open.every((row) => this.offered.has(row.place))) this.offered.clear();
    const last = this.recall("coded") ?? -1;
    const rank = ({ place, sentence }) => (this.data.isBlind ? place < last : (sentence.confidence ?? 1));
    const [row] = open.filter(({ place }) => !this.offered.has(place)).sort((a, b) => rank(a) - rank(b));
    if (!row) return;
    this.offered.add(row.place);
    this.show(row.place);
    this.openMenu(row);
  }

  show(first, last = first) {
    const row = this.sentences[first];
    if (!row) return;
    if (row.hidden) {
      this.search.value = this.only.value = "";
      this.filter();
    }
    for (const other of this.sentences) other.classList.toggle("focus", other.place >= first && other.place <= last);
    this.list.scrollTop = row.offsetTop - 70;
    // An open risk panel can push the transcript below the window.
    if (row.getBoundingClientRect().top > innerHeight - 60) this.root.scrollIntoView({ block: "nearest" });
  }

  openMenu(row) {
    const { say, labels, isBlind } = this.data;
    const { label, runnerUp, history } = row.sentence;
    const meaning = element("div", "meaning", labels[label]?.meaning);
    const choices = element("div", "choices");
    for (const id of Object.keys(labels).filter((id) => (labels[id].role ?? row.role) === row.role)) {
      const choice = button(id === label ? "chip chosen" : "chip", "", () => this.choose(row, id));
      this.paint(choice, id, id === label ? `· ${say.confirm}` : id === runnerUp ? `· ${say.runnerUp}` : "");
      choice.onpointerenter = choice.onfocus = () => (meaning.textContent = labels[id].meaning);
      choices.append(choice);
    }
    this.menu.replaceChildren(element("div", "who", history), choices, meaning);
    if (!isBlind) this.menu.append(button("more", say.more, () => this.act({ kind: "open" }, row)));
    this.menu.hidden = false;
    this.menuScroll = this.list.scrollTop;
    const [chip, root] = [row.chip, this.root].map((node) => node.getBoundingClientRect());
    const fitsBelow = chip.bottom + this.menu.offsetHeight < Math.min(root.bottom, innerHeight);
    const top = fitsBelow ? chip.bottom + 2 : row.getBoundingClientRect().top - this.menu.offsetHeight - 2;
    this.menu.style.top = `${Math.max(top, 50) - root.top}px`;
    this.menu.style.left = `${Math.max(0, Math.min(chip.left - root.left, root.width - this.menu.offsetWidth))}px`;
    (choices.querySelector(".chosen") ?? choices.firstChild).focus({ preventScroll: true });
  }

  choose(row, label) {
    this.paintPending(row, label, "…");
    row.isDone = true;
    this.remember("coded", row.place);
    this.act({ kind: "label", label }, row);
    if (this.data.isBlind) this.next();
  }

  act(action, row) {
    this.menu.hidden = true;
    const where = row && { turn: row.turn, span: row.sentence.span };
    this.unconfirmed.push({ ...action, ...where, id: Math.random().toString(36).slice(2) });
    this.send("actions", { list: this.unconfirmed });
    this.watchSaving(SECONDS_BEFORE_RESENDING);
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  parentElement.reader ??= new Reader(parentElement);
  if (!parentElement.reader.root.parentNode) parentElement.append(parentElement.reader.root);
  parentElement.reader.update(data, setTriggerValue);
}
