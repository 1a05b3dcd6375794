// The kernels of one value type. Each begins with its part's number and the range that the part covers.
export { multiAxpy, multiDot } from './basis'
export { formBundles } from './bundles'
export { factorIc0, factorIlu0 } from './factor'
export { addRest, multiply, multiplyHalf } from './product'
export { sweep } from './sweeps'
export { advance, axpby, dot, maxAbs, pointwise, scale } from './vectors'
