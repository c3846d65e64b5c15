import { type Command, InvalidArgumentError, Option } from 'commander';
import { testTriggers } from '../../authoring/triggers/test-triggers.ts';
import { chooseModel } from '../../embeddings/model-choice.ts';
import { SkillwayError } from '../../errors.ts';
import { positiveInteger, useCatalog, withSources } from '../catalog.ts';
import { embeddingsOption, onRequest, progressDisplay } from '../embeddings.ts';
import { openModel, withEndpoint } from '../model.ts';
import { printJson, say } from '../output.ts';
import { printTriggerAnnotations, printTriggerReport, showTestProgress } from '../trigger-report.ts';

const baselines = () => import('../../authoring/triggers/baseline.ts');

export function define(command: Command): void {
  command
    .argument('[skill...]', 'whose tests to run, by id or path; by default, all')
    .option('-m, --model [name]', 'let a model decide; without a name, that of SKILLWAY_MODEL')
    .option('--runs <count>', 'how often the model is asked each request (default: 1)', positiveInteger)
    .addOption(
      new Option(
        '--threshold <share>',
        'the least share that must pass, as 0.8 or 80% (default: 1; with a baseline, 0)',
      )
        .env('SKILLWAY_THRESHOLD')
        .argParser(parseShare),
    )
    .addOption(new Option('--baseline <file>', 'fail when a case that passed there fails').env('SKILLWAY_BASELINE'))
    .option('--save-baseline <file>', 'record the outcome of every case')
    .addOption(embeddingsOption("the baseline's, or else off"))
    .option('--dry-run', 'write no baseline')
    .addOption(new Option('--format <format>', 'how to print').choices(['text', 'json', 'github']).default('text'))
    .option('--json', 'the same as --format json');
  withSources(withEndpoint(command)).action(async (only: string[], options) => {
    const { runs, saveBaseline: target, dryRun } = options;
    if (runs && !options.model) throw new SkillwayError('model-not-set', '--runs needs --model.');
    const llm = options.model ? openModel(options) : undefined;
    const baseline = options.baseline ? await (await baselines()).readBaseline(options.baseline) : undefined;
    const threshold = options.threshold ?? (target ? 0 : undefined);
    // A baseline is compared with the ranking that it was saved with, whatever the environment says.
    const followsBaseline = baseline && command.getOptionValueSource('embeddings') !== 'cli';
    // Passing the model's name makes it required, even if it is the default model.
    const embeddings = followsBaseline ? baseline.embeddings : chooseModel(options.embeddings)?.name;

    await useCatalog(
      { ...options, ownOnly: true },
      async (skills) => {
        const settings = { only, llm, model: llm?.model, runs, threshold, baseline, onProgress: showTestProgress };
        const report = await testTriggers(skills, { ...settings, onEmbedProgress: progressDisplay() });
        if (options.json || options.format === 'json') printJson(report);
        else if (options.format === 'github') printTriggerAnnotations(report);
        else printTriggerReport(report);
        if (!report.ok) process.exitCode = 1;
        if (!target) return;
        if (report.ok) await (await baselines()).saveBaseline(target, report, { dryRun });
        say(report.ok ? `${dryRun ? 'Would save' : 'Saved'} the baseline to ${target}.` : 'No baseline was saved.');
      },
      onRequest({ embeddings: embeddings ?? 'off' }),
    );
  });
}

function parseShare(text: string): number {
  const [, digits, percent] = /^(\d+(?:[.,]\d+)?|\.\d+) ?(%)?$/.exec(text.trim()) ?? [];
  const value = Number(digits?.replace(',', '.'));
  if (!(value <= 100)) throw new InvalidArgumentError('Write a share such as 0.8 or 80%.');
  return percent || value > 1 ? value / 100 : value;
}
