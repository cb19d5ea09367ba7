/** Prints the result and time of a second run, or with "once" only those of a first. */
export async function report(build) {
  const [shape, size, once] = process.argv.slice(2);
  const run = await build(shape, Number(size));
  if (!once) await run();
  const start = performance.now();
  const output = await run();
  console.log(JSON.stringify({ output, milliseconds: performance.now() - start }));
  process.exit();
}
