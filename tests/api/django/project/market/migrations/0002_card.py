from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("market", "0001_initial")]
    operations = [
        migrations.AddField("order", "card", models.TextField(default="tok_1", db_column="cardRef")),
        migrations.RunSQL("""update market_order set "cardRef" = 'tok_3', status = 'moved'""", ""),
    ]
