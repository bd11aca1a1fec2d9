// Unpacks what the server worked out. A run is a list of frames, one for each recorded step.

/** A packed matrix, as an array of rows. */
export function rowsOf({ width, bytes }) {
  const values = new Float64Array(Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0)).buffer);
  return Array.from({ length: values.length / width }, (_, row) =>
    values.subarray(row * width, (row + 1) * width),
  );
}

/** The frames up to `lastStep`, each with its `step` and its row of every track. */
export function framesOf(run, lastStep = Infinity) {
  const frames = run.steps.filter((step) => step <= lastStep).map((step) => ({ step }));
  for (const [name, track] of Object.entries(run.tracks)) {
    const rows = rowsOf(track);
    frames.forEach((frame, index) => (frame[name] = rows[index]));
  }
  return frames;
}

/** The frames for some dragged values: a weighted sum of the parts, as `lab/starts.py` explains. */
export function blendedFrames({ centre, unit, parts }, values) {
  const z = [1, ...values.map((value, at) => (value - centre[at]) / unit[at])];
  const weights = z.flatMap((first, at) => z.slice(at).map((second) => first * second));
  const runs = parts.map((part) => framesOf(part));
  return runs[0].map(({ step, ...tracks }, index) => {
    const blend = (name) =>
      tracks[name].map((_, at) => dot(weights, runs.map((run) => run[index][name][at])));
    return { step, ...Object.fromEntries(Object.keys(tracks).map((name) => [name, blend(name)])) };
  });
}

export function dot(first, second) {
  return first.reduce((sum, value, index) => sum + value * second[index], 0);
}

export function clamp(value, low, high) {
  return value > low ? Math.min(value, high) : low;
}
