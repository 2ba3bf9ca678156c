import type { Clock } from '../../shared/util/system.ts';
import type { AnyController } from '../../shared/index.ts';
import { bindingControllers } from './bindings.ts';
import { clusterController, projectController } from './clusters.ts';
import { authConfigController, userAttributeController, userController } from './identities.ts';
import { globalRoleController, roleTemplateController } from './roles.ts';

export function fleetAccessControllers(clock: Clock): AnyController[] {
  return [
    ...[clusterController(), projectController(), roleTemplateController(), globalRoleController()],
    ...[authConfigController(), userController(), userAttributeController()],
    ...bindingControllers(clock),
  ];
}
