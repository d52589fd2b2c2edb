import { posix } from 'node:path';
import { importsIn, layerOf } from './rules.mjs';

/** It wires a broker's parts together, so a part that knew it would know all the others. */
const BROKER_NODE = 'src/kafka/cluster/broker-node.ts';

/**
 * Each forbidden circle of imports, as `file:line: problem`. `sources` maps each file to its text. The only circles
 * allowed are those that need an import of types to close, among the files of one folder of a layer.
 */
export function circlesIn(sources) {
  const graph = new Map([...sources].map(([file, source]) => [file, edgesOf(file, source, sources)]));
  const atRunTime = new Map([...graph].map(([file, edges]) => [file, edges.filter(({ isType }) => !isType)]));
  const problems = componentsOf(atRunTime).map((files) => describe(atRunTime, [files[0]], 'of run-time imports'));
  for (const files of componentsOf(graph)) {
    const outsider = files.find((file) => folderOf(file) !== folderOf(files[0]));
    if (files.includes(BROKER_NODE)) problems.push(describe(graph, [BROKER_NODE], 'through BrokerNode'));
    else if (outsider) problems.push(describe(graph, [files[0], outsider], 'between folders'));
  }
  return problems;
}

function edgesOf(file, source, sources) {
  return importsIn(source).flatMap(({ specifier, line, isType }) => {
    if (!specifier.startsWith('.')) return [];
    const path = posix.join(posix.dirname(file), specifier);
    const to = [path.replace(/js$/, 'ts'), path].find((candidate) => sources.has(candidate));
    return to === undefined ? [] : [{ to, line, isType }];
  });
}

/** The folder just below its layer that a file is in, or else the layer. */
function folderOf(file) {
  const layer = layerOf(file) ?? posix.dirname(file);
  const [first, ...rest] = file.slice(layer.length + 1).split('/');
  return rest.length > 0 ? `${layer}/${first}` : layer;
}

/** The sets of files that all reach each other, by Tarjan's algorithm. */
function componentsOf(graph) {
  const order = new Map();
  const open = [];
  const components = [];
  const visit = (file) => {
    let lowest = order.size;
    order.set(file, lowest);
    const depth = open.push(file) - 1;
    for (const { to } of graph.get(file)) {
      if (!order.has(to)) lowest = Math.min(lowest, visit(to));
      else if (open.includes(to)) lowest = Math.min(lowest, order.get(to));
    }
    if (lowest === order.get(file)) components.push(open.splice(depth).sort());
    return lowest;
  };
  for (const file of graph.keys()) if (!order.has(file)) visit(file);
  return components.filter((files) => files.length > 1);
}

/** Names the shortest way through `stops` and back to the first. */
function describe(graph, stops, kind) {
  const edges = stops.flatMap((stop, index) => shortestWay(graph, stop, stops[index + 1] ?? stops[0]));
  return `${stops[0]}:${edges[0].line}: is in a circle ${kind}: ${edges.map(({ to }) => to).join(' -> ')}`;
}

function shortestWay(graph, from, goal) {
  const ways = new Map([[from, []]]);
  for (const [file, way] of ways) {
    for (const edge of graph.get(file)) {
      if (edge.to === goal) return [...way, edge];
      if (!ways.has(edge.to)) ways.set(edge.to, [...way, edge]);
    }
  }
  throw new Error(`${from} does not reach ${goal}`);
}
