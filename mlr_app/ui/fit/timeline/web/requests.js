// What has been asked of the server and not yet answered. `requests.py` carries each out.

export class Requests {
  waiting = [];
  serial = 0;

  /** `playback` is how the player goes on when the answer comes. */
  ask(request, playback) {
    this.serial = Math.max(this.serial + 1, Date.now());
    this.waiting.push({ ...request, serial: this.serial });
    this.playback = playback;
    this.send(this.waiting);
  }

  /** "none", "part" or "all": how much of what was waiting the server has now answered. */
  settle(answered) {
    const before = this.waiting.length;
    this.serial = Math.max(this.serial, answered);
    this.waiting = this.waiting.filter(({ serial }) => serial > answered);
    if (this.waiting.length === before) return "none";
    return this.waiting.length ? "part" : "all";
  }
}
