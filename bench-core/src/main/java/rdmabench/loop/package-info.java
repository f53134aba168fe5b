/**
 * The measured loops and their warm-up. Once built, a loop allocates nothing and belongs to one thread.
 *
 * <p>{@code config/jvm.options} names the methods here that the JIT compiles as units. Those only delegate: the JVM
 * profiles them, and would leave out any branch of theirs that the warm-up did not take.
 */
@NullMarked
package rdmabench.loop;

import org.jspecify.annotations.NullMarked;
