/** Hours of traffic at line rate between two hosts, watched for sags, stalls, flaps and errors. */
@NullMarked
package rdmabench.soak;

import org.jspecify.annotations.NullMarked;
