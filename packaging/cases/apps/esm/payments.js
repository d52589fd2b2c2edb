export const charge = () => 'real';
