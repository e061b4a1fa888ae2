import type { Provider, Type } from '@nestjs/common';
import { DataSource, type Repository } from 'typeorm';

/** Not `TypeOrmModule.forFeature`, whose list a host's own connection would load, and make tables of. */
export const ENTITIES = new Set<Type<object>>();

/** Gives each entity's repository, to be injected with `@Inject(Entity)`. */
export function repositoriesOf(...entities: Type<object>[]): Provider[] {
  return entities.map((entity) => {
    ENTITIES.add(entity);
    const useFactory = (dataSource: DataSource): Repository<object> => dataSource.getRepository(entity);
    return { provide: entity, inject: [DataSource], useFactory };
  });
}
