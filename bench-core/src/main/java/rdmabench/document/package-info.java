/** The result document that every measuring command writes. It is a stored format: a component's name and meaning never change, and a new component is an optional, a list or a map, so that older files still open. */
@NullMarked
package rdmabench.document;

import org.jspecify.annotations.NullMarked;
