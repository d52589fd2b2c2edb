import type { Handlers } from '../../handler.js';
import { createAcls } from './create-acls.js';
import { deleteAcls } from './delete-acls.js';
import { describeAcls } from './describe-acls.js';

export const aclHandlers: Handlers = { CreateAcls: createAcls, DeleteAcls: deleteAcls, DescribeAcls: describeAcls };
