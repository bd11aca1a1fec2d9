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

/** Where a surface of this shape stands, over each row of the basis. */
export function heightsOf(basis, shape) {
  return basis.map((row) => row.reduce((sum, value, index) => sum + value * shape[index], 0));
}

export function clamp(value, low, high) {
  return value > low ? Math.min(value, high) : low;
}
