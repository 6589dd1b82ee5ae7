import { main } from '@/cli/program';

void main(['--stdio', ...process.argv.slice(2)]);
