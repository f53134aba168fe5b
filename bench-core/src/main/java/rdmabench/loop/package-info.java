/**
 * The measured loops and their warm-up. Once built, a loop allocates nothing and belongs to one thread.
 *
 * <p>{@link rdmabench.os.Jit} says how they are compiled.
 */
@NullMarked
package rdmabench.loop;

import org.jspecify.annotations.NullMarked;
