/** Is this link good, and if not, why? */
@NullMarked
package rdmabench.check;

import org.jspecify.annotations.NullMarked;
