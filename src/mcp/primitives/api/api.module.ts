import { Module } from '@nestjs/common';
import { Describer } from '@/anki/api/describer';
import { MethodCaller } from '@/anki/api/method-caller';
import { CollectionModule } from '@/collection/collection.module';
import { Admission } from './admission';
import { ApiTools } from './api.tools';
import { ApiCatalog } from './catalog';
import { Places } from './places';

@Module({
  imports: [CollectionModule],
  providers: [ApiTools, ApiCatalog, Admission, Places, Describer, MethodCaller],
})
export class ApiModule {}
