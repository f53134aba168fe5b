package rdmabench.document;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;
import rdmabench.model.Measurement;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.annotation.JsonAppend;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.ser.VirtualBeanPropertyWriter;
import tools.jackson.databind.util.Annotations;

/** Adds {@link Variants#of(Measurement)} to each measurement that is written. */
final class VariantWriter extends VirtualBeanPropertyWriter {
    /** The mix-in for {@link Measurement}. */
    @JsonAppend(
            props =
                    @JsonAppend.Prop(
                            value = VariantWriter.class,
                            name = "variant",
                            type = String.class,
                            include = JsonInclude.Include.ALWAYS))
    interface Appended {}

    VariantWriter() {}

    private VariantWriter(BeanPropertyDefinition property, Annotations annotations, JavaType type) {
        super(property, annotations, type);
    }

    @Override
    protected @Nullable Object value(Object measurement, JsonGenerator generator, SerializationContext context) {
        return Variants.of((Measurement) measurement).orElse(null);
    }

    @Override
    public VirtualBeanPropertyWriter withConfig(
            MapperConfig<?> config, AnnotatedClass owner, BeanPropertyDefinition property, JavaType type) {
        return new VariantWriter(property, owner.getAnnotations(), type);
    }
}
