/** Puts the leaf columns back together into rows, with their structs, lists and maps. */
import type { SchemaTree } from 'hyparquet';
import { excerpt } from '../../../json/text.ts';
import { Column, type Levels } from './column.ts';
import { Unsupported } from './fault.ts';
import type { JsonWriter } from './json-writer.ts';
import { isAnnotated } from './types.ts';

/** A part of the schema: the leaf columns under it, in the file's order, and how to write its next value. */
export interface Field {
  columns: Column[];
  write(json: JsonWriter): void;
}

type Content = (node: SchemaTree, levels: Levels) => Field;

const QUOTE = 0x22;

export const rowOf = (root: SchemaTree): Field => struct(root, { definition: 0, repetition: 0 });

function field(node: SchemaTree, above: Levels): Field {
  const { repetition_type: kind } = node.element;
  if (kind === 'REQUIRED') return content(node, above);
  if (kind === 'REPEATED') return repeated(node, above, content, '[]');
  if (kind !== 'OPTIONAL') throw new Error('a field is neither required, optional nor repeated');
  return present(content(node, { ...above, definition: above.definition + 1 }), above, 'null');
}

function content(node: SchemaTree, levels: Levels): Field {
  const { element, children } = node;
  if (children.length === 0) {
    const column = new Column(element, levels);
    return { columns: [column], write: (json) => column.write(json) };
  }
  if (isAnnotated(element, 'VARIANT')) throw new Unsupported(`${named(node)} is a VARIANT. Save it as JSON`);
  const [inner] = children;
  if (children.length > 1 || inner.element.repetition_type !== 'REPEATED') return struct(node, levels);
  if (isAnnotated(element, 'LIST'))
    return repeated(inner, levels, wrapsElement(inner, node) ? onlyChild : content, '[]');
  const isMap = isAnnotated(element, 'MAP') || isAnnotated(element, 'MAP_KEY_VALUE');
  return isMap ? repeated(inner, levels, entry, '{}') : struct(node, levels);
}

/** In the lists of older writers the repeated field is itself the element. These are the format's rules to tell. */
function wrapsElement({ children, element: { name } }: SchemaTree, list: SchemaTree): boolean {
  if (children.length !== 1 || children[0].element.repetition_type === 'REPEATED') return false;
  return name !== 'array' && name !== `${list.element.name}_tuple`;
}

const onlyChild: Content = ({ children }, levels) => field(children[0], levels);

function struct({ children }: SchemaTree, levels: Levels): Field {
  const names = new Set<string>();
  const members = children.map((child, index) => {
    const { name } = child.element;
    if (name === undefined) throw new Error('a field has no name');
    if (names.has(name)) throw new Unsupported(`${named(child)} comes twice`);
    names.add(name);
    return { prefix: Buffer.from(`${index === 0 ? '{' : ','}${JSON.stringify(name)}:`), ...field(child, levels) };
  });
  return {
    columns: members.flatMap(({ columns }) => columns),
    write(json) {
      for (const { prefix, write } of members) {
        json.copy(prefix);
        write(json);
      }
      json.ascii('}');
    },
  };
}

function repeated(node: SchemaTree, above: Levels, contentOf: Content, brackets: '[]' | '{}'): Field {
  const repetition = above.repetition + 1;
  const { columns, write } = contentOf(node, { definition: above.definition + 1, repetition });
  const [first] = columns;
  const writeAll = (json: JsonWriter) => {
    json.ascii(brackets[0]);
    for (write(json); first.repetition === repetition; write(json)) json.ascii(',');
    json.ascii(brackets[1]);
  };
  return present({ columns, write: writeAll }, above, brackets);
}

/** A field that may be absent, in which case each column under it has one entry that says so. */
function present({ columns, write }: Field, { definition }: Levels, absent: string): Field {
  const [first] = columns;
  return {
    columns,
    write(json) {
      if (first.definition > definition) return write(json);
      for (const column of columns) column.skip(definition);
      json.ascii(absent);
    },
  };
}

/** A map's key and value. A key that is not text is quoted. */
function entry({ children }: SchemaTree, levels: Levels): Field {
  if (children.length < 1 || children.length > 2) throw new Error('a map is not made of keys and values');
  const [key, value] = children.map((child) => field(child, levels));
  return {
    columns: [...key.columns, ...(value?.columns ?? [])],
    write(json) {
      const start = json.length;
      key.write(json);
      if (json.bytes[start] !== QUOTE) {
        const written = Buffer.from(json.bytes.subarray(start, json.length));
        json.length = start;
        json.quote(written, 0, written.length);
      }
      json.ascii(value ? ':' : ':null');
      value?.write(json);
    },
  };
}

const named = ({ path }: SchemaTree): string => `the column ${excerpt(path.join('.'))}`;
