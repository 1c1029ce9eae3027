import { getDomain } from 'tldts';
import { edgeChild, edgeLength, edgeStart, labelText, rulesRoot } from 'tldts/dist/cjs/src/data/trie.js';

// tldts cannot be asked what lies below a name, so this reads its tree of the public suffix list. That is no part of
// its interface, which is why package.json holds it to one version.

let ruleNames: Set<string> | undefined;

/** True of `co.uk` and `github.io`, and of `amazonaws.com`, which is no public suffix but has some below it. */
export function isOrHoldsSuffix(name: string): boolean {
  ruleNames ??= namesInRules();
  return ruleNames.has(name) || getDomain(name, { allowPrivateDomains: true }) === null;
}

/** Each rule, and each name above one. A node's edges follow each other, as do the edges' labels in one text. */
function namesInRules(): Set<string> {
  let end = 0;
  const labels = Array.from(edgeLength, (length) => {
    end += length;
    return labelText.slice(end - length, end);
  });
  const names = new Set<string>();
  function visit(node: number, parent: string[]): void {
    for (let edge = edgeStart[node] ?? 0; edge < (edgeStart[node + 1] ?? 0); edge++) {
      const name = [labels[edge] ?? '', ...parent];
      names.add(name.join('.'));
      visit(edgeChild[edge] ?? 0, name);
    }
  }
  visit(rulesRoot, []);
  return names;
}
