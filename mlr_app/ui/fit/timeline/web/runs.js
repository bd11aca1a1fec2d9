// Unpacks what the server worked out. A run is a list of frames, one for each recorded step.

function valuesOf(packed) {
  const decode = () => Uint8Array.from(atob(packed.bytes), (letter) => letter.charCodeAt(0));
  return (packed.values ??= new Float64Array(decode().buffer));
}

/** A packed matrix, as an array of rows. */
export function rowsOf(packed) {
  const [values, { width }] = [valuesOf(packed), packed];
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
  const blend = ([name, { width }]) => {
    const sum = new Float64Array(valuesOf(parts[0].tracks[name]).length);
    parts.forEach(({ tracks }, part) => {
      valuesOf(tracks[name]).forEach((value, at) => (sum[at] += weights[part] * value));
    });
    return [name, { width, values: sum }];
  };
  const { steps, tracks } = parts[0];
  return framesOf({ steps, tracks: Object.fromEntries(Object.entries(tracks).map(blend)) });
}

export function dot(first, second) {
  return first.reduce((sum, value, index) => sum + value * second[index], 0);
}

export function clamp(value, low, high) {
  return value > low ? Math.min(value, high) : low;
}
