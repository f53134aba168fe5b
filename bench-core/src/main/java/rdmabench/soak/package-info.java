/** Hours of verified traffic on one link, watched for stalls, flaps and errors. */
@NullMarked
package rdmabench.soak;

import org.jspecify.annotations.NullMarked;
