import { main } from '@/cli/program';

void main();
