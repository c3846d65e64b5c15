export const everyday = {
  'code-audit': {
    description: 'Review Python and Go code for defects and slow paths.',
    triggerHint: 'When someone wants to review, check, or tidy up source code',
    body: 'You judge the design of a program. List what is wrong, and write each finding with a capital letter.',
  },
  shares: {
    description: 'Look up the stock price of a listed company.',
    triggerHint: 'When the user asks about stock prices, market cap, a ticker, or dividends',
  },
  weather: 'Get the forecast for a city.',
  calendar: 'Create and move events and meetings.',
};

export async function routed(skills, query, options) {
  const { skill, method } = await skills.route(query, options);
  return `${method} ${skill?.name ?? ''}`.trim();
}
