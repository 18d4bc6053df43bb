package p;

import com.zaxxer.hikari.HikariDataSource;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.*;
import java.sql.*;
import java.util.*;
import javax.persistence.*;
import org.hibernate.cfg.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;

public class Store {
    @Entity(name = "Owner") public static class Owner {
        @Id int id;
        @OneToMany @JoinColumn(name = "owner") Set<Pet> pets;
    }

    @Entity(name = "Pet") public static class Pet {
        @Id int id;
    }

    final HikariDataSource pool = new HikariDataSource();
    final JdbcTemplate template = new JdbcTemplate(pool);
    final EntityManagerFactory entities;
    final Map<Integer, String> names = new HashMap<>();

    Store(String url) {
        pool.setJdbcUrl(url);
        entities = new Configuration().addAnnotatedClass(Owner.class).addAnnotatedClass(Pet.class)
            .buildSessionFactory(new org.hibernate.boot.registry.StandardServiceRegistryBuilder()
                .applySetting("hibernate.connection.datasource", pool).build());
    }

    void addPets(int count) throws SQLException {
        try (Connection connection = pool.getConnection();
             PreparedStatement insert = connection.prepareStatement("insert into pet values (?, ?)")) {
            for (int id = 0; id < count; id++) { insert.setInt(1, 100 + id); insert.setInt(2, 1); insert.addBatch(); }
            insert.executeBatch();
        }
    }

    String name(int id) {
        return names.computeIfAbsent(id, key -> template.queryForObject(
            "select name from owner where name <> 'hunter2' and id = " + key, String.class));
    }

    List<Owner> owners() {
        return entities.createEntityManager()
            .createQuery("select distinct o from Owner o left join fetch o.pets", Owner.class).getResultList();
    }

    int countPets() {
        int count = 0;
        for (int owner : template.queryForList("select id from owner", Integer.class)) {
            count += template.queryForObject("select count(*) from pet where owner = ?", Integer.class, owner);
        }
        return count;
    }

    int oldest() {
        return template.queryForObject("select min(id) from owner", Integer.class);
    }

    static void tell(URI address) throws Exception {
        ((HttpURLConnection) address.toURL().openConnection()).getResponseCode();
        HttpClient.newHttpClient()
            .send(HttpRequest.newBuilder(address).DELETE().build(), HttpResponse.BodyHandlers.discarding());
    }

    int newest() {
        return 0;
    }
}
