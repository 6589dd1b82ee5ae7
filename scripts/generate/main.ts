import 'reflect-metadata';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@/core/package';
import { GENERATED } from './files';

for (const [path, make] of Object.entries(GENERATED))
  writeFileSync(join(PACKAGE_ROOT, path), make());
