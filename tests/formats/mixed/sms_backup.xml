<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<smses count="6">
  <sms protocol="0" address="+15555550142" date="1778079604000" type="2" body="I almost cancelled today. I had two drinks on Thursday, after 19 days without any." read="1" contact_name="Ines Okafor" />
  <sms protocol="0" address="+15555550142" date="1778079612000" type="1" body="And you came anyway. What helped you get here?" read="1" contact_name="Ines Okafor" />
  <sms protocol="0" address="+15555550142" date="1778079629000" type="2" body="I didn’t want to lie to you next week. My wife says it’s back to zero." read="1" contact_name="Ines Okafor" />
  <sms protocol="0" address="+15555550142" date="1778079641000" type="1" body="She sees zero, and you remember those days. What did they teach you?" read="1" contact_name="Ines Okafor" />
  <sms protocol="0" address="+15555550142" date="1778079646000" type="2" body="That evenings are the hard part. If I walk the dog after dinner, I’m usually all right." read="1" contact_name="Ines Okafor" />
  <sms protocol="0" address="+15555550142" date="1778079658000" type="1" body="That sounds like the start of a plan. How could you protect that walk this week?" read="1" contact_name="Ines Okafor" />
</smses>