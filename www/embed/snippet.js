// The HTML that an author pastes into View Editor, which compiles it as an AngularJS template.

/**
 * With blocks, the frame follows the project, ref and commit of the document that it is in.
 * @param {string} page The address of embed.html.
 * @param {string[]} blocks
 * @param {string[]} models The addresses to use when there is no block.
 * @param {import("../protocol.js").Request} request
 */
export function snippet(page, blocks, models, { system, semantics, properties = [] }) {
  const subject = blocks.length > 0 ? blocks.map((id) => ["block", id]) : models.map((address) => ["model", address]);
  const pairs = [...subject, ["system", system ?? ""], ["semantics", semantics ?? ""], ...properties.map((text) => ["property", text])];
  // This escapes quotes and braces, so no name can end the attribute or start an expression.
  const question = new URLSearchParams(pairs.filter(([, value]) => value));
  const address = `${page.replace(/['&]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`)}#${question}`;
  // AngularJS refuses a frame's address that is more than one expression.
  const context = "&project=' + $ctrl.projectId + '&ref=' + $ctrl.refId + '&commit=' + ($ctrl.commitId || 'latest')";
  const source = blocks.length > 0 ? `ng-src="{{'${address}${context}}}"` : `src="${address}"`;
  return `<iframe title="Statewalk" width="100%" height="560" frameborder="0" ${source.replaceAll("&", "&amp;")}></iframe>`;
}
