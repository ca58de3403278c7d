// Drafts a help page by quoting each frame with its source. A model could take the same text as its prompt.
const frames = process.env.CONTEXT.matchAll(/^<frame [^>]*cite="([^"]*)">\n(.*?)\n<\/frame>$/gms);

console.log("# Can I return my bicycle?");

for (const [, cite, content] of frames) {
  console.log(`\n${content.trim()}\n\nSource: ${cite}`);
}
