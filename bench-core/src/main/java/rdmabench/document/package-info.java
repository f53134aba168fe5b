/** Reads and writes the result document as JSON. */
@NullMarked
package rdmabench.document;

import org.jspecify.annotations.NullMarked;
