import { Module } from '@nestjs/common';
import { Describer } from '@/anki/api/describer';
import { MethodCaller } from '@/anki/api/method-caller';
import { FeaturesModule } from '@/features/features.module';
import { CallChecker } from './call-checker';
import { ApiTools } from './api.tools';
import { ApiCatalog } from './catalog';
import { PathRules } from './path-rules';

@Module({
  imports: [FeaturesModule],
  controllers: [ApiTools],
  providers: [ApiCatalog, CallChecker, PathRules, Describer, MethodCaller],
})
export class ApiModule {}
