import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import GithubSlugger from 'github-slugger';
import { marked } from 'marked';

export const repository = join(import.meta.dirname, '..');

export const manualPages = readdirSync(join(repository, 'docs'), { recursive: true })
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name.replaceAll('\\', '/')}`);

const plainText = ({ tokens, text }) => (tokens ? tokens.map(plainText).join('') : text);

/** A page's anchors as GitHub makes them, its links, and its code blocks, each with the anchor that it comes under. */
export function parsePage(markdown) {
  const slugger = new GithubSlugger();
  const page = { anchors: [], links: [], blocks: [] };
  marked.walkTokens(marked.lexer(markdown), (token) => {
    if (token.type === 'heading') page.anchors.push(slugger.slug(plainText(token)));
    if (token.type === 'link' || token.type === 'image') page.links.push(token.href);
    if (token.type === 'code') {
      page.blocks.push({ anchor: page.anchors.at(-1), language: token.lang ?? '', code: token.text });
    }
  });
  return page;
}

export const readPage = (path) => parsePage(readFileSync(join(repository, path), 'utf8'));
