import { charge } from './payments.js';

export const paid = charge();
