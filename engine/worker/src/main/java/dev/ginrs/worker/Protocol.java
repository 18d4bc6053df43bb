package dev.ginrs.worker;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.TypeAdapter;
import com.google.gson.TypeAdapterFactory;
import com.google.gson.annotations.SerializedName;
import com.google.gson.reflect.TypeToken;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Turns messages into objects and back. An unknown or missing field is an error, so no rename goes unnoticed. */
public final class Protocol implements TypeAdapterFactory {
    public static final Gson GSON = new GsonBuilder()
            .disableHtmlEscaping()
            .serializeNulls()
            .registerTypeAdapter(byte[].class, new Base64Adapter().nullSafe())
            .registerTypeAdapterFactory(new Protocol())
            .create();
    private static final String PACKAGE = "dev.ginrs.worker.";

    private Protocol() {
    }

    static Class<? extends Operation> operation(String name) throws ClassNotFoundException {
        return Class.forName(PACKAGE + name).asSubclass(Operation.class);
    }

    @Override
    public <T> TypeAdapter<T> create(Gson gson, TypeToken<T> token) {
        Class<?> type = token.getRawType();
        if (!type.getName().startsWith(PACKAGE)) {
            return null;
        }
        TypeAdapter<T> lenient = gson.getDelegateAdapter(this, token);
        Map<String, Boolean> fields = fieldsOf(type);
        return new TypeAdapter<T>() {
            @Override
            public void write(JsonWriter writer, T value) throws IOException {
                lenient.write(writer, value);
            }

            @Override
            public T read(JsonReader reader) {
                JsonElement json = JsonParser.parseReader(reader);
                if (json.isJsonObject()) {
                    Set<String> given = json.getAsJsonObject().keySet();
                    given.forEach(name -> require(fields.containsKey(name), type, "has no field", name));
                    fields.forEach((name, isOptional) ->
                            require(isOptional || given.contains(name), type, "needs the field", name));
                }
                T value = lenient.fromJsonTree(json);
                require(value != null || json.isJsonNull(), type, "has no constant", json);
                return value;
            }
        };
    }

    /** Gives the name of each field that travels, and whether it may be absent. */
    private static Map<String, Boolean> fieldsOf(Class<?> type) {
        Map<String, Boolean> fields = new HashMap<>();
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                SerializedName renamed = field.getAnnotation(SerializedName.class);
                if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0 && !field.isSynthetic()) {
                    fields.put(renamed == null ? field.getName() : renamed.value(),
                            field.isAnnotationPresent(MayBeAbsent.class)
                                    || owner.isAnnotationPresent(MayBeAbsent.class));
                }
            }
        }
        return fields;
    }

    private static void require(boolean holds, Class<?> type, String complaint, Object subject) {
        if (!holds) {
            throw new JsonParseException(type.getName() + " " + complaint + " " + subject);
        }
    }

    private static final class Base64Adapter extends TypeAdapter<byte[]> {
        @Override
        public void write(JsonWriter writer, byte[] bytes) throws IOException {
            writer.value(Base64.getEncoder().encodeToString(bytes));
        }

        @Override
        public byte[] read(JsonReader reader) throws IOException {
            return Base64.getDecoder().decode(reader.nextString());
        }
    }
}
