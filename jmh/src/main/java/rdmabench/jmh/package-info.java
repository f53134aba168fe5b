/** Microbenchmarks of the verbs path, which are also examples of bench-core's API. */
@NullMarked
package rdmabench.jmh;

import org.jspecify.annotations.NullMarked;
