import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Tool } from '../tool.decorator.js';
import { describeTime } from './clock.js';
import { calculateDate } from './date-arithmetic.js';

const MAX_EXPRESSION_LENGTH = 1000;

@Injectable()
export class BasicTools {
  private loaded?: Promise<{ calculate: (expression: string) => string }>;

  @Tool({
    name: 'calculator',
    description: 'Evaluate arithmetic: + - * / ^ and parentheses, and functions such as sqrt, round, min, max and log.',
    parameters: z.object({
      expression: z
        .string()
        .min(1)
        .max(MAX_EXPRESSION_LENGTH)
        .describe('Numbers with no units or thousands separators, or "YYYY-MM-DD + N days".'),
    }),
    idempotent: true,
  })
  async calculator({ expression }: { expression: string }): Promise<string> {
    const date = calculateDate(expression);
    if (date) return date;
    // mathjs is slow to load, and many servers never need it.
    const { calculate } = await (this.loaded ??= import('./calculator.js'));
    return calculate(expression);
  }

  @Tool({
    name: 'get_current_datetime',
    description: 'Get the current date and time.',
    parameters: z.object({
      timezone: z.string().max(100).nullish().describe('An IANA name such as Asia/Dubai. The default is UTC.'),
    }),
    idempotent: true,
  })
  currentDatetime({ timezone }: { timezone?: string | null }): string {
    return describeTime(new Date(), timezone || 'UTC');
  }
}
