// A neighbourhood's tool library. From the repository's root:
//   node dist/bin/skillway.js serve examples/framework/server.ts --prompts examples/framework/prompts --http
import {
  App,
  FrontMcp,
  Prompt,
  PromptContext,
  Provider,
  ResourceContext,
  ResourceTemplate,
  Skill,
  SkillContext,
  Token,
  Tool,
  tool,
  ToolContext,
  z,
} from 'skillway/framework';

const Stock = new Token<Record<string, number>>('Stock');

@Provider({ inject: [Stock] })
class Shelf {
  readonly left: Map<string, number>;

  constructor(stock: Record<string, number>) {
    this.left = new Map(Object.entries(stock));
  }
}

@Tool({
  name: 'lend_item',
  description: 'Lends one item from the shelf.',
  inputSchema: { item: z.string(), days: z.int().min(1).max(14).default(7) },
  outputSchema: { item: z.string(), days: z.int(), left: z.int() },
})
class LendItem extends ToolContext {
  execute({ item, days }: { item: string; days: number }) {
    const shelf = this.get(Shelf);
    const left = shelf.left.get(item);
    if (!left) this.fail(new Error(`No ${item} is on the shelf.`));
    shelf.left.set(item, left - 1);
    return { item, days, left: left - 1 };
  }
}

const listItems = tool({
  name: 'list_items',
  description: 'Says how many of each item are on the shelf.',
  annotations: { readOnlyHint: true },
  execute: (_, context) => Object.fromEntries(context.get(Shelf).left),
});

@ResourceTemplate({ name: 'shelf-item', uriTemplate: 'shelf://{item}' })
class ShelfItem extends ResourceContext {
  execute(_uri: string, { item }: Record<string, string>) {
    const left = this.get(Shelf).left.get(item);
    return left === undefined ? undefined : { item, left };
  }
}

@Prompt({
  name: 'reminder',
  description: 'Drafts a reminder about a late item.',
  arguments: [{ name: 'item', required: true }],
})
class Reminder extends PromptContext {
  async execute({ item }: Record<string, string>) {
    const text = `Write two friendly sentences that ask for the ${item} back.`;
    return { messages: [{ role: 'user', content: { type: 'text', text } }] };
  }
}

@Skill({
  name: 'plan-a-loan',
  description: 'Works out what to borrow for a job, and lends it. Use when someone wants to borrow tools.',
  instructions: { file: './plan-a-loan.md' },
  resources: { references: './references' },
  tools: [listItems, { tool: LendItem, purpose: 'Lend each item that was agreed' }],
  parameters: [{ name: 'job', description: 'What the borrower wants to do', required: true }],
  examples: [{ scenario: 'Hang a shelf', parameters: { job: 'hang a shelf' }, expectedOutcome: 'A drill is lent' }],
})
class PlanALoan extends SkillContext {}

@App({
  name: 'lending',
  providers: [Shelf, { provide: Stock, useValue: { drill: 2, ladder: 1 } }],
  tools: [LendItem, listItems],
  resources: [ShelfItem],
  prompts: [Reminder],
  skills: [PlanALoan],
})
class Lending {}

@FrontMcp({ info: { name: 'tool-library', version: '1.0.0' }, apps: [Lending], skillsConfig: { validation: 'strict' } })
export default class ToolLibrary {}
