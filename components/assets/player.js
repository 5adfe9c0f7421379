// A session's sound. `times` has a start and an end for each sentence, or null.

class Player {
  constructor(onPlace, onError) {
    this.audio = Object.assign(document.createElement("audio"), { controls: true, preload: "metadata", hidden: true });
    this.audio.setAttribute("controlslist", "nodownload");
    this.audio.onerror = onError;
    this.audio.onpause = () => (this.until = null);
    this.audio.ontimeupdate = () => {
      const now = this.audio.currentTime;
      if (this.until && now >= this.until) return this.audio.pause();
      // While the lead-in plays, the sentence that was asked for is the one to show.
      const isLeadIn = this.from && now > this.from - 1 && now < this.from;
      if (!isLeadIn) this.from = null;
      onPlace(this.times.findLastIndex((span) => span && span[0] <= (this.from ?? now)));
    };
  }

  update(address, times) {
    this.times = times;
    this.audio.hidden = !address;
    if (address === this.address) return;
    this.address = address;
    this.audio.pause();
    if (address) this.audio.src = address;
  }

  // With a last sentence it stops there.
  play(first, last) {
    if (!this.address || !this.times[first]) return;
    this.from = this.times[first][0];
    this.until = this.times[last] && this.times[last][1] + 0.3;
    this.audio.currentTime = Math.max(0, this.from - 0.2);
    // A browser refuses until someone has clicked on the page, and the controls still work.
    this.audio.play().catch(() => {});
  }
}

