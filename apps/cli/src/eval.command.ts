import { type Config, loadProjectConfig } from '#config';
import { StartError } from '#core';
import {
  EvalsModule,
  Evaluation,
  LangfuseClient,
  LangfuseTraces,
  loadMetrics,
  type Plan,
  prepareReportFolder,
  reportOf,
  saveReport,
  shortfallsOf,
  StoredRuns,
} from '#evals';
import { Outbound } from '#outbound';
import { progressBar, summaryOf } from './eval.view.js';
import { withDatabase, withModules } from './with-modules.js';

export interface EvalOptions {
  source: 'store' | 'langfuse';
  since: Date;
  limit: number;
  metric?: string[];
  model?: string;
  threshold: number;
  failUnder?: number;
  concurrency: number;
}

export async function evaluate(options: EvalOptions): Promise<void> {
  const config = await judgeConfig(options.model);
  const metrics = loadMetrics(options.metric);
  const langfuse =
    options.source === 'langfuse'
      ? new LangfuseTraces(new LangfuseClient(config, new Outbound(config.proxies)))
      : undefined;
  prepareReportFolder();

  const interruption = new AbortController();
  const { signal } = interruption;
  process.once('SIGINT', () => interruption.abort(new StartError('Interrupted.')));
  // The database is closed before the judging, so that a server can start on DATA_DIR meanwhile.
  const samples = await (langfuse?.recent(options, signal) ??
    withDatabase(config, { providers: [StoredRuns] }, (app) => app.get(StoredRuns).recent(options)));
  if (!samples.length) {
    const message = `No run has ended with a reply since ${options.since.toISOString()}. --since looks further back.`;
    if (options.failUnder !== undefined) throw new StartError(message);
    return console.log(message);
  }

  const { threshold, concurrency } = options;
  const onResult = progressBar(samples.length * metrics.length);
  const plan: Plan = { samples, metrics, model: config.env.CHAT_MODEL, threshold, concurrency, langfuse, onResult };
  const results = await withModules(config, { imports: [EvalsModule] }, (app) => app.get(Evaluation).run(plan, signal));
  const report = reportOf(plan, results);
  console.log(`${summaryOf(report)}\n\nThe report is in ${saveReport(report)}`);

  const shortfalls = signal.aborted ? ['Interrupted.'] : shortfallsOf(report, options.failUnder);
  for (const shortfall of shortfalls) console.error(`agentcore: ${shortfall}`);
  if (shortfalls.length) process.exitCode = 1;
}

/** The settings with the judge as the only model: a fallback's scores would not compare with its own. */
async function judgeConfig(model: string | undefined): Promise<Config> {
  const config = await loadProjectConfig();
  const { env, file } = config;
  if (config.isOffline)
    throw new StartError("The offline model can't judge. Set OPENAI_API_KEY or OPENAI_BASE_URL for a real one.");
  if (model && !config.hasDefaultProvider && !Object.hasOwn(file.models, model))
    throw new StartError(`--model is not in the config file's "models".`);
  env.CHAT_MODEL = model || (env.UTILITY_MODEL ?? env.CHAT_MODEL);
  env.FALLBACK_MODELS = [];
  // Failures are in the report, and log lines would tear the progress bar.
  env.LOG_LEVEL = 'silent';
  return config;
}
