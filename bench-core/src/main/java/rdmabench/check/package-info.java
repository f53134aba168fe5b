/** The measurements of {@code check}: each link alone, all links together, GPU memory and TCP. */
@NullMarked
package rdmabench.check;

import org.jspecify.annotations.NullMarked;
