import { main } from '@/cli/program';

const args = process.argv.slice(2);
const hasMode = args.some((arg) => /^--(tunnel|login|logout)\b/.test(arg));
void main(hasMode ? args : ['--tunnel', ...args]);
