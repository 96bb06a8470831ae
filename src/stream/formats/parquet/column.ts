/**
 * A cursor over one leaf column, which holds one page at a time. Each entry has two levels: its definition level
 * counts the optional and repeated fields above it that are present, and its repetition level says which list it
 * continues, or is 0 at the start of a row.
 */
import type { ColumnChunk, SchemaElement } from 'hyparquet';
import { grouped } from '../../../runtime/notice.ts';
import type { FileSpan } from '../../source.ts';
import { Unsupported } from './fault.ts';
import type { JsonWriter } from './json-writer.ts';
import { PageBytes } from './page-bytes.ts';
import { isCount, type Page, readPages } from './pages.ts';
import { type Dictionary, readDictionary, readRuns, readValues, type WriteNext } from './values.ts';

export interface Levels {
  definition: number;
  repetition: number;
}

/** Also the most that the library's 24-bit reading of packed bits can tell apart in a dictionary. */
const MAX_PAGE_VALUES = 1 << 24;
const NO_LEVELS = new Uint16Array(0);

export class Column {
  /** The levels of the next entry. Past the last one they are 0. */
  definition = 0;
  repetition = 0;
  /** In this row group. */
  entriesLeft = 0;
  private readonly element: SchemaElement;
  private readonly most: Levels;
  private pages: Iterator<Page, never> | undefined;
  private dictionary: Dictionary | undefined;
  private definitions = NO_LEVELS;
  private repetitions = NO_LEVELS;
  private index = 0;
  private writeNext: WriteNext = () => {};

  constructor(element: SchemaElement, most: Levels) {
    this.element = element;
    this.most = most;
  }

  open(
    file: FileSpan,
    { meta_data: chunk, file_path: otherFile, crypto_metadata }: ColumnChunk,
    scratchPath: string,
  ): void {
    if (crypto_metadata) throw new Unsupported('a column is encrypted');
    if (otherFile) throw new Unsupported('its rows are in other files. Name those, or their folder');
    if (!chunk || chunk.type !== this.element.type) throw new Error('a column does not match the schema');
    this.pages = readPages(file, chunk, scratchPath);
    this.dictionary = undefined;
    this.entriesLeft = Number(chunk.num_values);
    this.loadPage();
    this.look();
  }

  /** Writes the next entry, which has a value. */
  write(json: JsonWriter): void {
    if (this.definition !== this.most.definition || this.entriesLeft === 0) throw new Error('a value is missing');
    this.writeNext(json);
    this.step();
  }

  /** Passes over the next entry, which stands for a null or an empty list at that level. */
  skip(definition: number): void {
    if (this.definition !== definition || this.entriesLeft === 0) throw new Error('its columns disagree');
    this.step();
  }

  private step(): void {
    if (--this.entriesLeft === 0) {
      this.definition = this.repetition = 0;
      return;
    }
    if (++this.index === this.definitions.length) this.loadPage();
    this.look();
  }

  private look(): void {
    this.definition = this.definitions[this.index];
    if (this.most.repetition > 0) this.repetition = this.repetitions[this.index];
  }

  private loadPage(): void {
    for (this.index = 0, this.definitions = NO_LEVELS; this.definitions.length === 0; ) {
      const page = (this.pages as Iterator<Page, never>).next().value;
      const { type, dictionary_page_header: ofDictionary } = page.header;
      if (ofDictionary)
        this.dictionary = readDictionary(page.body, checkedCount(ofDictionary.num_values), this.element);
      else if (type !== 'INDEX_PAGE') this.readDataPage(page);
    }
  }

  private readDataPage({ header, levels, body }: Page): void {
    const { data_page_header: first, data_page_header_v2: second } = header;
    const { num_values: total, encoding } = first ?? second ?? {};
    if (!encoding) throw new Error('a page has no header');
    const count = checkedCount(total);
    if (count > this.entriesLeft) throw new Error('a column has too many values');
    const source = second ? new PageBytes([levels]) : body;
    const readLevels = (most: number, lengthBytes: number | undefined, levelEncoding = 'RLE') => {
      if (most > 0 && levelEncoding !== 'RLE') throw new Unsupported(`levels encoded as ${levelEncoding} are not read`);
      const bytes = source.take(lengthBytes ?? (most > 0 ? source.takeNumber(4) : 0));
      return readRuns(bytes, 32 - Math.clz32(most), new Uint16Array(count));
    };
    const { repetition, definition } = this.most;
    this.repetitions = readLevels(repetition, second?.repetition_levels_byte_length, first?.repetition_level_encoding);
    this.definitions = readLevels(definition, second?.definition_levels_byte_length, first?.definition_level_encoding);
    let valueCount = 0;
    for (let index = 0; index < count; index++) if (this.definitions[index] === definition) valueCount++;
    if (valueCount > 0) this.writeNext = readValues(body, valueCount, encoding, this.element, this.dictionary);
  }
}

function checkedCount(count = -1): number {
  if (!isCount(count)) throw new Error('a page has no count of values');
  if (count <= MAX_PAGE_VALUES) return count;
  throw new Unsupported(`a page holds over ${grouped(MAX_PAGE_VALUES)} values. Save it in smaller row groups`);
}
