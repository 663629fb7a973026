from django.db import migrations, models


class Migration(migrations.Migration):
    operations = (
        migrations.CreateModel(
            "Order",
            [
                ("id", models.BigAutoField(primary_key=True, auto_created=True, serialize=False)),
                ("total", models.DecimalField(max_digits=10, decimal_places=2)),
                ("card_token", models.TextField(default="")),
            ],
        ),
        migrations.RunSQL(
            "select rowcast.track('shop_order', resource => 'order', exclude => '{card_token}')",
            reverse_sql="select rowcast.untrack('shop_order')",
        ),
    )
