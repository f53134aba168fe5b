/** What to run, as immutable records that cannot hold an invalid value. */
@NullMarked
package rdmabench.spec;

import org.jspecify.annotations.NullMarked;
