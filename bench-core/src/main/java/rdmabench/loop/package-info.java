/** The measured loops and their warm-up. Once built, a loop allocates nothing and belongs to one thread. {@code config/jvm.options} names the methods here that the JIT compiles as units, and those that it inlines. */
@NullMarked
package rdmabench.loop;

import org.jspecify.annotations.NullMarked;
