/** The rules and ceilings, as pure functions of the model. */
@NullMarked
package rdmabench.diagnosis;

import org.jspecify.annotations.NullMarked;
