import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;

/** Stores an entity with Hibernate, and finds it again. */
public class StoreNote {
    @Entity(name = "Note")
    public static class Note {
        @Id public long id;
        public String text = "stored";
    }

    public static void main(String[] args) {
        Configuration configuration = new Configuration().addAnnotatedClass(Note.class)
                .setProperty("hibernate.connection.url", "jdbc:h2:mem:notes")
                .setProperty("hibernate.hbm2ddl.auto", "create");
        try (SessionFactory factory = configuration.buildSessionFactory()) {
            factory.inTransaction(session -> session.persist(new Note()));
            factory.inSession(session ->
                    System.out.println(session.createQuery("from Note", Note.class).getSingleResult().text));
        }
    }
}
