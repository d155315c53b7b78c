import { builtInTemplate, builtInTemplates, type TemplateDefinition } from "./template";

/** A project's templates over the built-in ones. A run reads only the built-in files that it uses, to start sooner. */
export class TemplateTable implements ReadonlyMap<string, TemplateDefinition> {
  private everyOne: ReadonlyMap<string, TemplateDefinition> | undefined;

  constructor(private readonly own: ReadonlyMap<string, TemplateDefinition>) {}

  get(name: string): TemplateDefinition | undefined {
    return this.own.get(name) ?? builtInTemplate(name);
  }

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  get size(): number {
    return this.all.size;
  }

  keys(): MapIterator<string> {
    return this.all.keys();
  }

  values(): MapIterator<TemplateDefinition> {
    return this.all.values();
  }

  entries(): MapIterator<[string, TemplateDefinition]> {
    return this.all.entries();
  }

  [Symbol.iterator](): MapIterator<[string, TemplateDefinition]> {
    return this.entries();
  }

  forEach(visit: Parameters<ReadonlyMap<string, TemplateDefinition>["forEach"]>[0]): void {
    this.all.forEach(visit);
  }

  private get all(): ReadonlyMap<string, TemplateDefinition> {
    return (this.everyOne ??= new Map([...builtInTemplates().map((one) => [one.name, one] as const), ...this.own]));
  }
}
